"""The site's own settings, on a scratch folder. DATABASE_URL picks PostgreSQL."""

import atexit
import os
import shutil
import tempfile

for _name in [name for name in os.environ if name.startswith("LEADERBOARD_")]:
    del os.environ[_name]
for _name in ("REDIS_URL", "EMAIL_URL"):
    os.environ.pop(_name, None)
os.environ["LEADERBOARD_DATA_DIR"] = _folder = tempfile.mkdtemp(prefix="mtboard-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)

from leaderboard.settings import *  # noqa: E402, F403
from leaderboard.settings import DATABASES  # noqa: E402

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # On disk, so that threads race as they do on a real site.
    DATABASES["default"]["TEST"] = {"NAME": f"{_folder}/test.db"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

"""Find an account by what someone typed."""

from django.contrib.auth.models import User
from django.db.models import Q

from scoring.errors import InputError, quoted


def find_account(name: str, by_address: bool = False) -> User:
    """Find an account by its username.

    `by_address` is for the site's own operator: anyone else would learn whose an address is. An
    address counts only once it is verified, since anyone can sign up with anyone's.
    """
    wanted = Q(username__iexact=name)
    if by_address and "@" in name:
        wanted = Q(emailaddress__email__iexact=name, emailaddress__verified=True)
    user = User.objects.filter(wanted).first()
    if user is None:
        what = "username or verified address" if by_address else "username"
        raise InputError(f"No account has the {what} {quoted(name)}.")
    return user

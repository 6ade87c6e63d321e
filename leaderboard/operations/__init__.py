"""Running a site: serving, workers, health, backups, upgrades and tidying."""

"""Where the site's rules on e-mail addresses differ from django-allauth's."""

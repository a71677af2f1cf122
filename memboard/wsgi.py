import os
from importlib import import_module

import django
from django.conf import settings
from django.core.wsgi import get_wsgi_application

from memboard.static_files import collect_static_files

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memboard.settings")
django.setup()
collect_static_files()  # before WhiteNoise lists them
application = get_wsgi_application()
import_module(settings.ROOT_URLCONF)  # Load the views once, before the server forks.

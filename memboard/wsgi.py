import os

import django
from django.core.wsgi import get_wsgi_application

from memboard.server.static_files import collect_static_files

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memboard.settings")
django.setup()
collect_static_files()  # before WhiteNoise lists them
application = get_wsgi_application()

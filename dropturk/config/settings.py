"""Django settings. Whatever an operator may change is a DROPTURK_* environment variable."""

from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
import environ

from dropturk.config.home import prepare_home, secret_key

django_stubs_ext.monkeypatch()

env = environ.Env()
env.prefix = "DROPTURK_"

HOME = prepare_home()
SECRET_KEY = env.str("SECRET_KEY", default="") or secret_key(HOME)
DEBUG = False
# The address people type. Without one, the site answers on loopback only.
SITE_URL = env.str("URL", default="").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *filter(None, [urlsplit(SITE_URL).hostname])]
IS_DEMO = env.bool("DEMO", default=False)
CURRENCY = env.str("CURRENCY", default="USD")
DAY_FIRST = env.bool("DAY_FIRST", default=True)
TIME_ZONE = env.str("TIME_ZONE", default="UTC")
USE_I18N = False

INSTALLED_APPS = [
    "dropturk.config",
    "dropturk.web",
    "dropturk.workflows",
    "dropturk.scans",
    "dropturk.training",
    "dropturk.exports",
    "dropturk.marketplaces",
    "dropturk.jobs",
    "dropturk.datasets",
    "dropturk.registry",
    "dropturk.accounts",
    "dropturk.audit",
    "dropturk.base",
    "allauth",
    "allauth.account",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "dropturk.web.middleware.NoStore",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "dropturk.web.middleware.SignInRequired",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "dropturk.web.middleware.ShowRefusals",
]
ROOT_URLCONF = "dropturk.config.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
                "dropturk.web.templatetags.components",
                "dropturk.web.templatetags.figures",
            ],
        },
    }
]
FORM_RENDERER = "dropturk.web.forms.Renderer"

# Data
SQLITE = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": HOME / "dropturk.sqlite3",
    "OPTIONS": {
        # Writers queue at BEGIN; a reader that turned writer could only fail with "locked".
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
    },
}
DATABASES: dict[str, dict[str, Any]] = {
    "default": env.db_url("DATABASE_URL") if env.str("DATABASE_URL", default="") else SQLITE
}
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
MEDIA_ROOT = HOME / "files"
FILE_UPLOAD_PERMISSIONS = 0o600
DATA_UPLOAD_MAX_NUMBER_FILES = 1000
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

# Accounts
AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "/"

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:", "blob:"],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

# Background work
CELERY_BROKER_URL = env.str("REDIS_URL", default="") or "filesystem://"
CELERY_BROKER_TRANSPORT_OPTIONS = {
    "data_folder_in": str(HOME / "broker"),
    "data_folder_out": str(HOME / "broker"),
    "control_folder": str(HOME / "broker" / "control"),
    "polling_interval": 0.1,
}
CELERY_TASK_DEFAULT_QUEUE = "housekeeping"
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False

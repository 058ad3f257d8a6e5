"""Django settings. Whatever an operator may change is a DROPTURK_* environment variable."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import django_stubs_ext

from dropturk.api.settings import REST_FRAMEWORK, SPECTACULAR_SETTINGS  # noqa: F401
from dropturk.config.environment import Environment
from dropturk.config.home import prepare_home, secret_key
from dropturk.config.redis import redis_settings

django_stubs_ext.monkeypatch()

env = Environment()

HOME = prepare_home()
GIVEN_SECRET_KEY = env.str("SECRET_KEY", default="")
SECRET_KEY = GIVEN_SECRET_KEY or secret_key(HOME)
DEBUG = False
# The address people type. Without one, the site answers on loopback only.
SITE_URL = env.str("URL", default="").rstrip("/")
SITE_HOST = urlsplit(SITE_URL).hostname or "localhost"
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", SITE_HOST]
IS_HTTPS = SITE_URL.startswith("https://")
IS_DEMO = env.bool("DEMO", default=False)
CURRENCY = env.str("CURRENCY", default="USD")
DAY_FIRST = env.bool("DAY_FIRST", default=True)
TIME_ZONE = str(env("TIME_ZONE", cast=ZoneInfo, default="UTC"))
USE_I18N = False
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

PACKAGE = Path(__file__).parents[1]
# A wheel carries templates/ and static/ inside the package. A checkout has them beside it.
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent

INSTALLED_APPS = [
    "dropturk.config",
    "dropturk.web",
    "dropturk.web.submissions",
    "dropturk.api",
    "dropturk.webhooks",
    "dropturk.notifications",
    "dropturk.workflows",
    "dropturk.scans",
    "dropturk.fields",
    "dropturk.training",
    "dropturk.exports",
    "dropturk.label_import",
    "dropturk.marketplaces",
    "dropturk.payroll",
    "dropturk.questions",
    "dropturk.jobs",
    "dropturk.predictions",
    "dropturk.datasets",
    "dropturk.field_models",
    "dropturk.registry",
    "dropturk.tokens",
    "dropturk.accounts",
    "dropturk.audit",
    "dropturk.base",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "dropturk.ops.logs.observe_requests",
    "dropturk.web.middleware.NoStore",
    "csp.middleware.CSPMiddleware",
    "dropturk.web.submissions.middleware.SubmitOnce",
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
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "dropturk.web.context.installation",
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
SQLITE: dict[str, Any] = {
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
if DATABASES["default"]["ENGINE"].endswith("postgresql"):
    # The threshold matters only to `base.statements`.
    OPTIONS = {"connect_timeout": 5, "prepare_threshold": 1}
else:
    OPTIONS = SQLITE["OPTIONS"]
DATABASES["default"]["OPTIONS"] = OPTIONS | DATABASES["default"].get("OPTIONS", {})
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
# In the database, so that a rate limit holds across processes and hosts.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "cache",
        "OPTIONS": {"MAX_ENTRIES": 20_000},
    }
}
MEDIA_ROOT = HOME / "files"
STORAGES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "dropturk.ops.disk.Folder"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if S3_BUCKET := env.str("S3_BUCKET", default=""):
    STORAGES["default"] = {
        "BACKEND": "dropturk.ops.storage.Bucket",
        "OPTIONS": {
            "bucket_name": S3_BUCKET,
            "endpoint_url": env.str("S3_ENDPOINT_URL", default="") or None,
        },
    }
FILE_UPLOAD_PERMISSIONS = 0o600
DATA_UPLOAD_MAX_NUMBER_FILES = 1000
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True

# Accounts
AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["dropturk.web.sessions.Backend"]
SESSION_ENGINE = "dropturk.web.sessions"
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_ADAPTER = "dropturk.accounts.adapters.AccountAdapter"
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_EMAIL_SUBJECT_PREFIX = "DropTurk: "
ACCOUNT_PASSWORD_RESET_TOKEN_GENERATOR = "dropturk.accounts.credentials.ResetTokens"
ACCOUNT_SESSION_REMEMBER = True
# Failures are limited apart from this. A whole office signs in from one address at nine.
ACCOUNT_RATE_LIMITS = {"login": "300/m/ip"}
# An account is made by invitation, so nobody can park on another person's address.
MFA_ALLOW_UNVERIFIED_EMAIL = True
MFA_ADAPTER = "dropturk.accounts.two_factor.Adapter"
MFA_TOTP_ISSUER = "DropTurk"
MFA_TOTP_TOLERANCE = 1
AUTH_PASSWORD_VALIDATORS = [
    {
        "NAME": "django.contrib.auth.password_validation.MinimumLengthValidator",
        "OPTIONS": {"min_length": 10},
    },
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
PASSWORD_RESET_TIMEOUT = 24 * 3600
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = "account_login"

OIDC_URL = env.str("OIDC_URL", default="").rstrip("/")
OIDC_TRUSTED_DOMAINS = [
    name.strip().lower() for name in env.list("OIDC_TRUSTED_DOMAINS", default=[])
]
OIDC_NAME = env.str("OIDC_NAME", default="single sign-on")
if OIDC_URL:
    INSTALLED_APPS += ["allauth.socialaccount", "allauth.socialaccount.providers.openid_connect"]
    MIDDLEWARE += ["dropturk.accounts.oidc.ProviderOutage"]
    SOCIALACCOUNT_ADAPTER = "dropturk.accounts.oidc.Adapter"
    # A link, since the content security policy lets no form lead to another site.
    SOCIALACCOUNT_LOGIN_ON_GET = True
    OIDC_APP = {
        "provider_id": "sso",
        "name": OIDC_NAME,
        "client_id": env.str("OIDC_CLIENT_ID"),
        "secret": env.str("OIDC_CLIENT_SECRET"),
        "settings": {"server_url": OIDC_URL, "oauth_pkce_enabled": True},
    }
    SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [OIDC_APP]}}

HAS_MAIL = bool(env.str("EMAIL_URL", default=""))
vars().update(env.email_url("EMAIL_URL") if HAS_MAIL else env.email_url_config("dummymail://"))
DEFAULT_FROM_EMAIL = env.str("EMAIL_FROM", default=f"dropturk@{SITE_HOST}")
EMAIL_TIMEOUT = 20

# Security
if IS_HTTPS:
    # One proxy ends TLS, and nothing else can reach the web server.
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    ALLAUTH_TRUSTED_PROXY_COUNT = env.int("PROXY_COUNT", default=1)
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$", "^readyz$", "^metrics$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
API_RATE = env.int("API_RATE", default=1200)
METRICS_TOKEN = env.str("METRICS_TOKEN", default="")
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

# How fast one person can pull confidential crops. 0 lifts the cap.
CONFIDENTIAL_WORDS_A_MINUTE = env.int("CONFIDENTIAL_WORDS_A_MINUTE", default=300)

# Outside crowds. A service is off until it has credentials.
PROLIFIC_TOKEN = env.str("PROLIFIC_TOKEN", default="")
PROLIFIC_PROJECT = env.str("PROLIFIC_PROJECT") if PROLIFIC_TOKEN else ""
PROLIFIC_API_URL = env.str("PROLIFIC_API_URL", default="https://api.prolific.com/api/v1/")
# AWS announced that Mechanical Turk closes for good on 2026-09-30, so no endpoint is assumed.
MTURK_ENDPOINT_URL = env.str("MTURK_ENDPOINT_URL", default="")
MTURK_ACCESS_KEY_ID = env.str("MTURK_ACCESS_KEY_ID") if MTURK_ENDPOINT_URL else ""
MTURK_SECRET_ACCESS_KEY = env.str("MTURK_SECRET_ACCESS_KEY") if MTURK_ENDPOINT_URL else ""
MTURK_WORKER_URL = env.str("MTURK_WORKER_URL", default="https://www.mturk.com").rstrip("/")

# Background work
WEB_PROCESSES = env.int("WEB_PROCESSES", default=min(CORES, 8))
WORKER_PROCESSES = env.int("WORKER_PROCESSES", default=min(max(CORES, 2), 8))
REDIS_URL = env.str("REDIS_URL", default="")
if REDIS_URL:
    vars().update(redis_settings(REDIS_URL))
else:
    CELERY_BROKER_URL = "folder://localhost"
    CELERY_BROKER_TRANSPORT = "dropturk.ops.broker:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {"folder": HOME / "broker"}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_DEFAULT_QUEUE = "housekeeping"
# The first pattern that matches a task's name wins.
CELERY_TASK_ROUTES = {
    "dropturk.*.tasks.reread*": {"queue": "ocr"},
    "dropturk.*.tasks.shadow*": {"queue": "ocr"},
    "dropturk.datasets.tasks.*": {"queue": "ocr"},
    "dropturk.predictions.tasks.preread": {"queue": "ocr"},
    "dropturk.exports.tasks.*": {"queue": "ocr"},
    "dropturk.label_import.tasks.*": {"queue": "ocr"},
    "dropturk.training.tasks.compare": {"queue": "ocr"},
    "dropturk.scans.tasks.*": {"queue": "scans"},
    "dropturk.fields.tasks.compare": {"queue": "ocr"},
    "dropturk.fields.tasks.learn": {"queue": "training"},
    "dropturk.training.tasks.train*": {"queue": "training"},
}
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False

LOG_FORMAT = env.str("LOG_FORMAT", default="json" if IS_HTTPS else "text")
LOG_ERROR_TEXT = env.bool("LOG_ERROR_TEXT", default=False)
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "discreet": {
            "()": "dropturk.ops.logs.Formatter",
            "as_json": LOG_FORMAT == "json",
            "quotes_errors": LOG_ERROR_TEXT,
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "discreet"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        "dropturk": {"level": "INFO" if LOG_FORMAT == "json" else "WARNING"},
    },
}

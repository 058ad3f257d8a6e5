"""Settings of Django REST framework and of the schema."""

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["dropturk.api.access.BearerToken"],
    "DEFAULT_PERMISSION_CLASSES": ["dropturk.api.access.HasRole"],
    "DEFAULT_THROTTLE_CLASSES": ["dropturk.api.access.RequestsAMinute"],
    "DEFAULT_PARSER_CLASSES": ["dropturk.api.wire.JsonParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "dropturk.api.wire.AnyAccept",
    "DEFAULT_METADATA_CLASS": None,
    "DEFAULT_PAGINATION_CLASS": "dropturk.api.paging.Cursor",
    "DEFAULT_SCHEMA_CLASS": "dropturk.api.schema.Schema",
    "EXCEPTION_HANDLER": "dropturk.api.errors.error_response",
    "URL_FORMAT_OVERRIDE": None,
}

SPECTACULAR_SETTINGS = {
    "TITLE": "DropTurk API",
    "VERSION": "1",
    "DESCRIPTION": (
        "Make a token on the **API** page and send it as `Authorization: Bearer TOKEN`. "
        "Work in the background has a `status` to poll until it is `done` or `failed`. "
        "A list has `results`, and in `next` the address of more."
    ),
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    # Choices stay beside their fields, so that two fields of one name cannot clash.
    "POSTPROCESSING_HOOKS": [],
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "GET_LIB_DOC_EXCLUDES": "dropturk.api.schema.base_classes",
    "SERVE_INCLUDE_SCHEMA": False,
}

from django.urls import path

from dropturk.web.label_import import views

app_name = "label_import"
urlpatterns = [
    path("datasets/<int:dataset>/import-labels/", views.new, name="new"),
    path("datasets/label-imports/<int:upload>/", views.detail, name="detail"),
    path("datasets/label-imports/<int:upload>/confirm/", views.confirm, name="confirm"),
    path("datasets/label-imports/<int:upload>/discard/", views.discard, name="discard"),
]

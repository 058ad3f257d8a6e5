from django.urls import path

from dropturk.web.guidelines import views

app_name = "guidelines"
urlpatterns = [
    path("jobs/<int:job>/guidelines/", views.edit, name="edit"),
    path("job-examples/<int:pk>/remove/", views.remove_example, name="remove_example"),
]

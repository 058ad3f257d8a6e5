from django.urls import path

from dropturk.accounts.models import Role
from dropturk.web.navigation import NavItem
from dropturk.web.payroll import views

app_name = "payroll"
urlpatterns = [
    path("pay/", views.index, name="index"),
    path("pay/close/", views.close, name="close"),
    path("pay/adjust/<int:worker>/", views.adjust, name="adjust"),
    path("pay/periods/<int:pk>/", views.period, name="period"),
    path("pay/periods/<int:pk>/paid/", views.pay_period, name="pay_period"),
    path("pay/statements/<int:pk>/", views.statement, name="statement"),
    path("pay/statements/<int:pk>/paid/", views.pay_statement, name="pay_statement"),
]
NAV = [NavItem("Pay", "payroll:index", [Role.MANAGER], 37, "money")]

from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from annotations.accounts import views
from annotations.accounts.access import open_to
from annotations.accounts.models import Role

app_name = "accounts"
urlpatterns = [
    path("sign-in/", LoginView.as_view(template_name="accounts/login.html"), name="login"),
    path("sign-out/", open_to(*Role)(LogoutView.as_view()), name="logout"),
    path("password/", views.change_password, name="password"),
    path("welcome/<str:token>/", views.follow_link, name="link"),
    path("people/", views.people, name="people"),
    path("people/<int:pk>/access/", views.set_access, name="access"),
    path("people/<int:pk>/reset/", views.reset_password, name="reset"),
    path("people/invitations/<int:pk>/withdraw/", views.withdraw_invitation, name="withdraw"),
]

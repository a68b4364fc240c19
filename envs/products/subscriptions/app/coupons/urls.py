from django.urls import path

from core.http import route
from coupons import views

urlpatterns = [
    route("api/subscription/coupon", POST=views.redeem_coupon),
    route("staff/api/coupons", GET=views.list_coupons, POST=views.create_coupon),
    route("staff/api/coupons/<str:code>", DELETE=views.retire_coupon),
    path("staff/coupons/", views.coupons_page),
]

from django.urls import path

from annotations.exchange.views import exports, imports, pictures

app_name = "exchange"
urlpatterns = [
    path("add/", pictures.upload, name="upload"),
    path("add/arrived/", pictures.arrived, name="arrived"),
    path("imports/", imports.new, name="imports"),
    path("imports/demo/", imports.demo, name="demo"),
    path("imports/<int:pk>/", imports.show, name="import"),
    path("imports/<int:pk>/columns/", imports.columns, name="columns"),
    path("imports/<int:pk>/confirm/", imports.confirm, name="confirm_import"),
    path("imports/<int:pk>/discard/", imports.discard, name="discard_import"),
    path("exports/", exports.new, name="exports"),
    path("exports/<int:pk>/", exports.show, name="export"),
    path("exports/<int:pk>/file/", exports.download, name="download"),
    path("exports/<int:pk>/discard/", exports.discard, name="discard_export"),
]

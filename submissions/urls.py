from django.urls import path

from submissions.views import files, probes, receipt, submit

RECEIPT = "receipts/<slug:key>/<slug:token>/"

urlpatterns = [
    path("healthz", probes.healthz, name="healthz"),
    path("readyz", probes.readyz, name="readyz"),
    path("submit/", submit.submit, name="submit"),
    path("submit/harness", submit.harness_advice, name="harness_advice"),
    path("samples/<slug:benchmark>/demo-release.tar.gz", submit.demo_release, name="demo_release"),
    path("samples/<slug:benchmark>/<str:name>", submit.sample, name="sample"),
    path(RECEIPT, receipt.receipt, name="receipt"),
    path(f"{RECEIPT}standing", receipt.standing, name="receipt_standing"),
    path(f"{RECEIPT}items/<path:item_id>", receipt.item, name="receipt_item"),
    path(f"{RECEIPT}archive", receipt.archive, name="receipt_archive"),
    path("results/<slug:key>/archive", files.evidence, name="evidence"),
    path("signed/part/<str:ticket>", files.part, name="part"),
    path("signed/download/<str:ticket>", files.download, name="download"),
]

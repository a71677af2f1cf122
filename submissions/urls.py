from django.urls import path

from leaderboard.pages.path_text import ANY_TEXT
from leaderboard.pages.result import result
from submissions import probes
from submissions.form import samples
from submissions.form import views as form
from submissions.judging.status import why_judging_failed
from submissions.pages import disputes, name_claims, team_comparison
from submissions.pages import our_runs as teams
from submissions.receipts import recovery
from submissions.receipts import views as receipts
from submissions.uploads import views as files

RECEIPT = "receipts/<slug:key>/<slug:token>/"
TEAM_RUN = "runs/<slug:key>/"  # A member of the team opens the same pages here.

urlpatterns = [
    path("healthz", probes.healthz, name="healthz"),
    path("readyz", probes.readyz, name="readyz"),
    path("submit/", form.submit, name="submit"),
    path("submit/harness", form.harness_advice, name="harness_advice"),
    path("samples/<slug:benchmark>/demo-release.tar.gz", samples.demo_release, name="demo_release"),
    path("samples/<slug:benchmark>/<str:name>", samples.sample, name="sample"),
    path("samples/<slug:benchmark>/plain/sample.csv", samples.plain, name="plain_sample"),
    path("receipts/", recovery.own_receipts, name="own_receipts"),
    path("new-receipt/<str:ticket>", recovery.new_receipt, name="new_receipt"),
    path(f"{RECEIPT}receipt.txt", receipts.as_file, name="receipt_file"),
    path(RECEIPT, receipts.receipt, name="receipt"),
    path(f"{RECEIPT}standing", receipts.status_panel, name="receipt_standing"),
    path(f"{RECEIPT}items/<{ANY_TEXT}:item_id>", receipts.item, name="receipt_item"),
    path(f"{RECEIPT}withdraw-all", receipts.withdraw_all),
    path(f"{RECEIPT}archive", receipts.archive, name="receipt_archive"),
    path("runs/", teams.our_runs, name="our_runs"),
    path("runs/compare/", team_comparison.compare, name="compare_own"),
    path("runs/results/<slug:key>/", team_comparison.own_result, name="own_result"),
    path(TEAM_RUN, receipts.receipt, name="team_run"),
    path(f"{TEAM_RUN}standing", receipts.status_panel),
    path(f"{TEAM_RUN}items/<{ANY_TEXT}:item_id>", receipts.item),
    path(f"{TEAM_RUN}withdraw-all", receipts.withdraw_all),
    path(f"{TEAM_RUN}archive", receipts.archive),
    path("names/", name_claims.claim_names, name="names"),
    path("results/<slug:key>/", result, {"why_judging_failed": why_judging_failed}, name="result"),
    path("results/<slug:key>/report/", disputes.report, name="report"),
    path("results/<slug:key>/archive", files.evidence, name="evidence"),
    path("signed/part/<str:ticket>", files.part, name="part"),
    path("signed/download/<str:ticket>", files.download, name="download"),
]

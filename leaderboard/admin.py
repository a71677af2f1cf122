from django.contrib import admin
from django.contrib.admin.models import LogEntry

from leaderboard.desk.base import DeskAdmin
from leaderboard.desk.releases import ReleaseAdmin
from leaderboard.desk.results import ResultAdmin
from leaderboard.desk.terms import TermAdmin
from leaderboard.models import Release, Result, Term

admin.site.register(Release, ReleaseAdmin)
admin.site.register(Result, ResultAdmin)
admin.site.register(Term, TermAdmin)


@admin.register(LogEntry)
class LogAdmin(DeskAdmin):
    list_display = ("action_time", "user", "content_type", "object_repr", "what_and_why")
    list_filter = ("user",)
    search_fields = ("object_id", "object_repr", "change_message")

    def what_and_why(self, entry: LogEntry) -> str:
        return entry.get_change_message()

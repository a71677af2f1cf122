"""This admin page lists who did what in the admin, and why."""

from django.contrib import admin
from django.contrib.admin.models import LogEntry

from leaderboard.admin.base import ActionAdmin


@admin.register(LogEntry)
class LogAdmin(ActionAdmin):
    list_display = ("action_time", "user", "content_type", "object_repr", "what_and_why")
    list_filter = ("user",)
    search_fields = ("object_id", "object_repr", "change_message")

    def what_and_why(self, entry: LogEntry) -> str:
        return entry.get_change_message()

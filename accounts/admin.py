from importlib import import_module
from typing import Any

from allauth.account.models import EmailAddress
from allauth.socialaccount.models import SocialAccount, SocialApp, SocialToken
from django.contrib import admin
from django.db.models import Count, Model, QuerySet
from django.http import HttpRequest

from accounts.models import Membership, Team, Token, TokenQuerySet
from accounts.teams import remove_member

# allauth's own pages would let a maintainer mark any address as verified, or add a second GitHub.
import_module("allauth.account.admin")
import_module("allauth.socialaccount.admin")
admin.site.unregister([EmailAddress, SocialAccount, SocialApp, SocialToken])


class MembershipInline(admin.TabularInline):
    model = Membership
    autocomplete_fields = ("user",)
    extra = 1
    verbose_name = "member"

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        """Putting another user in a row would remove a member and leave their tokens working."""
        return False


class TeamAdmin(admin.ModelAdmin):
    """The leaderboard registers this page, after adding what a new name does to the board."""

    list_display = ("name", "id", "members", "uploads_per_day", "created_at")
    search_fields = ("name", "memberships__user__email", "memberships__user__username")
    inlines = (MembershipInline,)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Team]:
        return super().get_queryset(request).annotate(members=Count("memberships", distinct=True))

    @admin.display(ordering="members")
    def members(self, team: Team) -> int:
        return vars(team)["members"]

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def save_formset(self, request: HttpRequest, form: Any, formset: Any, change: bool) -> None:
        for added in formset.save(commit=False):
            added.team.memberships.get_or_create(user=added.user)  # The page may be sent twice.
        for removed in formset.deleted_objects:
            remove_member(removed.team, removed.user)


@admin.register(Token)
class TokenAdmin(admin.ModelAdmin):
    list_display = ("label", "team", "start", "created_by", "last_used_at", "revoked_at")
    list_select_related = ("team", "created_by")
    fields = readonly_fields = (*list_display, "created_at")
    search_fields = ("label", "start", "team__name")
    actions = ("revoke",)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    @admin.action(description="Revoke", permissions=["change"])
    def revoke(self, request: HttpRequest, chosen: TokenQuerySet) -> None:
        for token in chosen.filter(revoked_at=None):
            self.log_change(request, token, "Revoked.")
        self.message_user(request, f"Tokens revoked: {chosen.revoke()}.")

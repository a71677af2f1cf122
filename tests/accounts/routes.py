"""Who gets what from each route of accounts and teams, on a site without mail or GitHub."""

ANYONE = (200,) * 5
NOBODY = (404,) * 5
SIGNED_OUT = (200, 302, 302, 302, 302)
SIGNED_IN = (302, 200, 200, 200, 200)
MEMBER = (302, 200, 404, 404, 404)
ADMIN_ONLY = (302, 302, 302, 302, 200)
CALLERS = ("stranger", "member", "removed member", "another team", "staff")
# Method, path, and the status for each of CALLERS. Staff is a superuser in no team. {membership}
# is that of another member of {team}, and {invitation} the secret of an open one to it.
ROUTES = [
    ("get", "/teams/", (302, 302, 200, 302, 200)),
    ("get", "/teams/new/", SIGNED_IN),
    ("get", "/teams/{team}/", MEMBER),
    ("post", "/teams/{team}/", MEMBER),
    ("get", "/teams/{team}/leave/", MEMBER),
    ("get", "/teams/{team}/members/{membership}/remove/", MEMBER),
    ("get", "/invitations/{invitation}/", (200, 302, 200, 200, 200)),
    ("post", "/invitations/guess/", NOBODY),
    ("get", "/accounts/", SIGNED_IN),
    ("get", "/accounts/delete/", (302, 200, 200, 200, 403)),
    ("get", "/accounts/signup/", SIGNED_OUT),
    ("get", "/accounts/login/", SIGNED_OUT),
    ("get", "/accounts/logout/", SIGNED_IN),
    ("get", "/accounts/inactive/", ANYONE),
    ("get", "/accounts/password/change/", SIGNED_IN),
    ("get", "/accounts/password/set/", (302,) * 5),
    ("get", "/accounts/confirm-email/", NOBODY),
    ("get", "/accounts/confirm-email/guess/", NOBODY),
    ("get", "/accounts/password/reset/", NOBODY),
    ("get", "/accounts/password/reset/done/", NOBODY),
    ("get", "/accounts/password/reset/key/done/", NOBODY),
    ("get", "/accounts/password/reset/key/1-guess/", NOBODY),
    ("post", "/accounts/github/login/", NOBODY),
    ("get", "/accounts/github/login/callback/", NOBODY),
    ("get", "/accounts/3rdparty/", NOBODY),
    ("get", "/accounts/3rdparty/login/cancelled/", NOBODY),
    ("get", "/admin/accounts/team/", ADMIN_ONLY),
    ("get", "/admin/accounts/team/{team}/change/", ADMIN_ONLY),
    ("get", "/admin/accounts/token/", ADMIN_ONLY),
]

from django.http import HttpResponse
from django.shortcuts import redirect, render

from annotations.accounts.access import UserRequest
from annotations.core.http import reload_when
from annotations.review.meaning import MAX_CHARACTERS
from annotations.suggestions.meaning import read_query


def readiness(request: UserRequest) -> HttpResponse:
    """The gallery asks this for as long as word search stands in."""
    if not (words := request.GET.get("meaning")):
        return redirect("review:gallery")
    reading = read_query(words[:MAX_CHARACTERS])
    return (
        reload_when(True) if reading.is_ready else render(request, "review/meaning_awaited.html", {"reading": reading})
    )

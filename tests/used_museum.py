"""A home with some of everything in it, and people who use it over HTTP."""

import re
from html import unescape

import httpx

from annotations.accounts.models import Role, User
from annotations.collection.models import Change, Painting
from annotations.collection.services import edit_painting
from annotations.collection.undo import undo
from annotations.core.home import prepare_home
from annotations.studies.models import DECOY, REAL, Panel
from annotations.suggestions.decisions import Verdict, decide
from annotations.suggestions.offers import offer_for
from annotations.training.services import start_training
from annotations.training.trainer import GoesLive
from tests.helpers import PASSWORD, command, form_values, import_sheet, last_revisions, run_jobs
from tests.simulated_raters import SimulatedRater
from tests.simulated_studies import add_simulated_ratings, simulated_study
from tests.small_museum import small_museum

PAINTINGS = 18
AWKWARD = {"id": "w0", "Zone of the house": 'Tab\t, "quote" \\N \\', "Bay": "Ünter 𝄞 雪", "tags": "Zebra|apple|Éclair"}


def fill(folder):
    prepare_home()
    ada = User(username="ada", role=Role.ADMIN)
    ada.set_password(PASSWORD)
    ada.save()
    command("import_collection", small_museum(folder, train=12, test=PAINTINGS - 12))
    import_sheet(folder, AWKWARD)
    run_jobs()
    first, second, third, *others = Painting.objects.order_by("pk")
    offer = offer_for(first)
    verdict = Verdict(offer.titles[0], offer.titles[0], rejected_tags=offer.more_tags[:1], own_tags=["owl"])
    decide(by=ada, painting_id=first.pk, version=first.version, offer=offer, verdict=verdict)
    edit_painting(by=ada, painting_id=second.pk, version=second.version, values={"description": "One\n\nTwo"})
    edit_painting(by=ada, painting_id=third.pk, version=third.version, values={"artist": "A slip"})
    undo(by=ada, revisions=last_revisions())
    Change.objects.create().delete()  # leaves a sequence ahead of its table
    queue_training()
    run_jobs()
    add_simulated_ratings(simulated_study(ada, others[:10], ["starter", REAL, DECOY]), experts=3, others=3)


def queue_training(**settings):
    start_training(by=None, kind="tags", engine="linear", settings=settings, goes_live=GoesLive.AT_ONCE)


class Admin:
    """Signed in to a site that runs in another process."""

    def __init__(self, site):
        self.client = httpx.Client(base_url=site.url, timeout=120, trust_env=False)
        self.client.get("/sign-in/")
        assert self.post("/sign-in/", username="ada", password=PASSWORD).status_code == 302

    def post(self, path, files=None, **fields):
        token = {"csrfmiddlewaretoken": self.client.cookies["artionym_csrf"]}
        return self.client.post(path, data=fields | token, files=files)

    def reads(self, path):
        return " ".join(unescape(self.client.get(path).text).split())

    def decide(self):
        """On the next painting. Returns the response that says whether it was stored."""
        page = self.client.get("/review/", follow_redirects=True)
        if page.status_code != 200:
            return page
        assert re.fullmatch(r"/review/\d+/", page.url.path), "nothing is left to review"
        return self.post(page.url.path, **form_values(page))


def new_rater(home, site):
    ((token,),) = home.query(f"select token from studies_link where panel = '{Panel.EXPERT}'")
    return SimulatedRater(httpx.Client(base_url=site.url, timeout=120, trust_env=False), f"/rate/{token}/").begin()

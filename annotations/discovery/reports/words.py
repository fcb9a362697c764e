from django.utils.translation import gettext as _

from annotations.core.charts import Chart, Series
from annotations.core.tables import Table
from annotations.discovery.reports.sections import Section, stop_words
from ml.tags.mining.survey import CONFIDENCE, Level, Survey

SIZE = (6.4, 3.2)


def sections(survey: Survey) -> list[Section]:
    counts = {"sets": f"{len(survey['itemsets']):,}", "sentences": f"{survey['sentences']:,}"}
    single, several = ([each for each in survey["itemsets"] if (each["words"] > 1) == many] for many in (False, True))
    words = Table(
        _("Single words"),
        [_("Word"), _("Paintings"), _("Support")],
        [[each["label"], each["paintings"], each["support"]] for each in single],
        decimals=3,
    )
    itemsets = Table(
        _("Sets of several words"),
        [_("Words"), _("Paintings"), _("Support"), _("Lift")],
        [[each["label"], each["paintings"], each["support"], each["lift"]] for each in several],
        _("Lift is how many times more often the words share a sentence than chance would have them."),
        decimals=3,
    )
    rules = Table(
        _("Association rules"),
        [_("A sentence with these also has those"), _("Support"), _("Confidence"), _("Lift")],
        [[f"{r['given']} → {r['then']}", r["support"], r["confidence"], r["lift"]] for r in survey["rules"]],
        _("Confidence is how often a rule holds. Those below %(least)s are left out.") % {"least": CONFIDENCE},
        decimals=3,
    )
    by_option = [[each for each in survey["levels"] if each["with_stop_words"] == kept] for kept in (False, True)]
    found = _("Of all the sets of words in %(sentences)s sentences, %(sets)s reach the minimum support.") % counts
    return [
        Section(
            _("At this support"),
            found if survey["itemsets"] else _("No word is so frequent. Lower the minimum support."),
            [table for table in (words, itemsets, rules) if table.rows],
        ),
        Section(
            _("At other supports"),
            _("Each line ends at the lowest support that does not give too many sets."),
            [_levels(survey["levels"])] if survey["levels"] else [],
            [chart(levels) for chart in (_tags, _lift, _counts) for levels in by_option if levels],
        ),
    ]


def _levels(levels: list[Level]) -> Table:
    columns = [_("Sets"), _("Rules"), _("Tags per painting"), _("Mean lift"), _("Of compound sets")]
    rows = [
        [
            f"{level['support']:g}, {stop_words(level['with_stop_words'])}",
            *(level["itemsets"], level["rules"], level["tags_per_painting"], level["lift"], level["compound_lift"]),
        ]
        for level in levels
    ]
    return Table(_("What each support yields"), [_("Minimum support"), *columns], rows)


def _tags(levels: list[Level]) -> Chart:
    means = [level["tags_per_painting"] for level in levels]
    low, high = ([level["tags_per_painting"] + side * level["tags_margin"] for level in levels] for side in (-1, 1))
    series = Series(_("mean, with its 95% interval"), _supports(levels), means, low=low, high=high)
    return _chart(_("Tags per painting"), levels, [series])


def _lift(levels: list[Level]) -> Chart:
    compound = [level for level in levels if level["compound_lift"]]
    series = [
        Series(_("all sets"), _supports(levels), [level["lift"] for level in levels]),
        Series(_("sets of several words"), _supports(compound), [level["compound_lift"] or 0 for level in compound]),
    ]
    return _chart(_("Mean lift"), levels, series)


def _counts(levels: list[Level]) -> Chart:
    series = [
        Series(_("sets of words"), _supports(levels), [level["itemsets"] for level in levels]),
        Series(_("association rules"), _supports(levels), [level["rules"] for level in levels]),
    ]
    return _chart(_("Sets and rules"), levels, series)


def _supports(levels: list[Level]) -> list[float]:
    return [level["support"] for level in levels]


def _chart(title: str, levels: list[Level], series: list[Series]) -> Chart:
    named = f"{title}, {stop_words(levels[0]['with_stop_words'])}"
    return Chart(named, series, _("Minimum support"), log_x=True, size=SIZE)

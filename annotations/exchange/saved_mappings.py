from annotations.exchange.mapping import Mapper, Uses
from annotations.exchange.models import SavedMapping
from annotations.exchange.records import Source


def mapper_for(chosen: Uses) -> Mapper:
    return Mapper(chosen, dict(SavedMapping.objects.values_list("signature", "uses")))


def save_mapping(*, source: Source) -> None:
    """In place of any that was saved for these headings."""
    if source.signature:
        uses = {column.heading: column.use for column in source.columns}
        SavedMapping.objects.update_or_create(signature=source.signature, defaults={"uses": uses})

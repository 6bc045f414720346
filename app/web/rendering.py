"""The templates."""

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ..leaderboard.slices import is_category
from ..organising.cautions import NOTICES
from ..settings import bundled
from ..spec.writing import first_lines
from ..submissions.editing import details_stamp
from ..submissions.quota import describe_limits
from .assets import asset
from .charts import scale_of
from .formatting import FILTERS
from .wording import FIELD_LABELS, alike, for_page

templates = Environment(
    loader=FileSystemLoader(bundled("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.filters.update({function.__name__: function for function in (*FILTERS, alike, for_page)})
templates.globals.update(
    asset=asset,
    change_notices=NOTICES,
    labels=FIELD_LABELS,
    is_category=is_category,
    first_lines=first_lines,
    scale_of=scale_of,
    describe_limits=describe_limits,
    details_stamp=details_stamp,
)

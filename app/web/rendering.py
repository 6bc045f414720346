"""The templates."""

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ..core.settings import bundled
from ..leaderboard.slices import is_category
from ..organising.benchmark.cautions import NOTICES
from ..spec.writing import first_lines
from ..submissions.editing import details_stamp
from ..submissions.rules.in_words import rules_in_words
from ..submissions.rules.quota import describe_limits
from .assets import asset
from .benchmark.charts import scale_of
from .benchmark.cost_axis import cost_axis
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
    cost_axis=cost_axis,
    describe_limits=describe_limits,
    rules_in_words=rules_in_words,
    details_stamp=details_stamp,
)

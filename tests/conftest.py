import gc
import os
import shutil
import sys
from contextlib import ExitStack

import pytest
from hypothesis import HealthCheck, settings

from goldboard.core.garbage import collect_rarely
from goldboard.kinds import metric
from goldboard.spec.file import parse_spec
from goldboard.workers.pool import end_idle_processes
from tests.support.plugins import USUAL, write_package
from tests.support.postgres import Postgres, find_binaries
from tests.support.shortcuts import take_shortcuts
from tests.support.site import Site

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

DATABASES = ("sqlite", "postgres")
LONGEST_FILES = ("test_browser.py", "test_demo.py", "test_docs.py", "test_nothing_is_lost.py")
LONGEST_FILES += ("test_queue.py", "test_queues.py")


def pytest_collection_modifyitems(items):
    """The longest files first, or one worker would still be at them when the rest are done."""
    items.sort(key=lambda item: item.path.name not in LONGEST_FILES)


def pytest_collection_finish():
    # As the server does: or every full collection walks through all the imported libraries.
    gc.freeze()
    collect_rarely()


@pytest.fixture(scope="session", autouse=True)
def quicker_in_this_process():
    with pytest.MonkeyPatch.context() as patch:
        take_shortcuts(patch)
        yield


@pytest.fixture(scope="session")
def postgres():
    if find_binaries() is None:
        pytest.skip("Postgres's server programs (initdb, pg_ctl) are not installed")
    with Postgres() as server:
        yield server


@pytest.fixture(scope="module")
def plugins(tmp_path_factory):
    """In this process, the metric `same`: the share of predictions that equal their label."""

    def forget():
        sys.modules.pop("extra_metrics", None)
        end_idle_processes()
        for cached in (metric.plugin, metric.plugin_names, parse_spec):
            cached.cache_clear()

    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(write_package(tmp_path_factory.mktemp("plugins"), USUAL, "same"))
        forget()
        yield
    forget()


@pytest.fixture(scope="session")
def migrated_sqlite(tmp_path_factory):
    """Copying a database takes a tenth of the time that migrating one does."""
    with (site := Site(tmp_path_factory.mktemp("template"))).database():
        return site.folder / "data"


@pytest.fixture(scope="session")
def migrated_postgres(postgres, tmp_path_factory):
    name = postgres.create_database()
    with Site(tmp_path_factory.mktemp("template"), postgres.url(name)).database():
        return name


def _sites(request, tmp_path_factory):
    with ExitStack() as cleanup:

        def new_site(kind, is_migrated=False):
            folder, url = tmp_path_factory.mktemp("site"), None
            template = is_migrated and request.getfixturevalue(f"migrated_{kind}")
            if kind == "postgres":
                server = request.getfixturevalue("postgres")
                name = server.create_database(template or "template0")
                cleanup.callback(server.drop_database, name)
                url = server.url(name)
            elif template:
                shutil.copytree(template, folder / "data")
            site = Site(folder, url)
            cleanup.enter_context(site.open)
            return site

        yield new_site


@pytest.fixture
def new_site(request, tmp_path_factory):
    """Makes sites on empty databases: new_site("sqlite") or new_site("postgres")."""
    yield from _sites(request, tmp_path_factory)


def pytest_generate_tests(metafunc):
    only = metafunc.definition.get_closest_marker("one_database")
    kinds = (only.args or DATABASES[:1]) if only else DATABASES
    for name in ("site", "module_site"):
        if name in metafunc.fixturenames:
            metafunc.parametrize(name, kinds, indirect=True)


@pytest.fixture
def site(request, new_site):
    return new_site(request.param, not request.node.get_closest_marker("empty_database"))


@pytest.fixture(scope="module")
def new_module_site(request, tmp_path_factory):
    yield from _sites(request, tmp_path_factory)


@pytest.fixture(scope="module")
def module_site(request, new_module_site):
    """For a site that takes long to fill."""
    return new_module_site(request.param)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _failed_if_skips_are_forbidden((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _failed_if_skips_are_forbidden((yield))


def _failed_if_skips_are_forbidden(report):
    if report.skipped and os.environ.get("GOLDBOARD_TEST_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"GOLDBOARD_TEST_NO_SKIPS is set, and this was skipped: {report.longrepr}"
    return report


@pytest.fixture(scope="module")
def browser():
    from tests.support.browser import chromium  # the environment for training has no Playwright

    with chromium() as browser:
        yield browser


def pytest_xdist_auto_num_workers():
    """One more than the cores, since many tests wait for a server or a browser."""
    return (os.cpu_count() or 1) + 1

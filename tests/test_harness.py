"""The tests' own machinery."""

import os
from unittest import mock

import pytest


@pytest.mark.one_database
def test_a_site_leaves_alone_the_environment_that_libpq_reads_in_other_threads(site):
    site.env["GOLDBOARD_SITE_NAME"] = "Ours"
    with mock.patch.object(os, "putenv") as put, mock.patch.object(os, "unsetenv") as unset:
        site.ok("user", "add", "owner")
        assert site.settings.site_name == "Ours"
    assert (put.call_count, unset.call_count) == (0, 0)

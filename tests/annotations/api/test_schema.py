import os

import pytest
import schemathesis
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.validation import validate_schema
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from annotations.api.schema import openapi
from tests.annotations.api.calling import arguments_in, operations, rolled_back

EXAMPLES = int(os.environ.get("API_EXAMPLES", "4"))  # for each operation
CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]


def test_the_schema_is_valid_and_made_without_a_warning(stranger):
    openapi.cache_clear()
    GENERATOR_STATS.reset()
    validate_schema(stranger.get("schema/"))
    assert not GENERATOR_STATS
    assert all(about["summary"] for _method, _path, about in operations())


@pytest.fixture
def real(admin, objects):
    """Values that no generator would find."""
    painting = admin.get(f"paintings/{objects['paintings']}/")
    offer = admin.get(f"paintings/{objects['paintings']}/suggestions/")
    return {"version": painting["version"], "shown": offer["shown"], "consent": True}


@pytest.fixture
def application(real):
    """Keeps the test's transaction open, until Django's test client next connects these signals again."""
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield get_wsgi_application()
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


def test_generated_requests_get_no_server_error_nor_break_the_schema(application, admin, objects, real):
    schema = schemathesis.openapi.from_wsgi("/api/v1/schema/", application)
    succeeded = set()

    for method, path, about in sorted(operations(), key=lambda each: each[0] == "DELETE"):  # files do not roll back
        cases = [schema[path][method].as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode]

        @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
        @given(st.one_of(cases), st.sampled_from([True, True, True, False]), st.just(about["operationId"]))
        def check(case, is_about_real_things, name):
            headers = dict(admin.headers)
            if is_about_real_things:
                case.path_parameters = arguments_in(case.path, objects)
                headers["Rater-Key"] = objects["Rater-Key"]
                if isinstance(case.body, dict):
                    case.body |= {field: value for field, value in real.items() if field in case.body}
            with rolled_back():
                if case.call_and_validate(headers=headers, checks=CHECKS).status_code < 300:
                    succeeded.add(name)

        check()

    # Or it would have checked little but errors.
    assert succeeded >= {about["operationId"] for method, _path, about in operations() if method == "GET"}
    assert succeeded >= {"edit_painting", "decide", "rate", "import_paintings", "change_study"}

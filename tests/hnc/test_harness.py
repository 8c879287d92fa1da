"""The other tests are only as good as the harness's faults and detectors, so these show that each one fires."""

import json

import pytest

from harness.api import ApiError
from harness.system import wait_until

pytestmark = pytest.mark.unsanitized


def test_the_controller_acts_and_its_webhooks_can_be_lifted(hnc):
    root = hnc.namespace(hnc.name("root"))
    child = hnc.namespace(hnc.name("child"), root)
    labels = {"env": "dev"} if hnc.has("keys") else {}
    leaf = hnc.subnamespace(hnc.name("leaf"), child, labels=labels)
    wait_until(lambda: hnc.labels_of(leaf).items() >= labels.items(), "the label")
    with pytest.raises(ApiError, match="denied the request"):
        hnc.configure(root, parent=child)

    hnc.stop_manager()
    with pytest.raises(ApiError, match="failed calling webhook"):
        hnc.configure(root, parent=child)
    hnc.webhooks_off()
    hnc.configure(root, parent=child)
    hnc.start_manager()
    wait_until(lambda: "InCycle" in json.dumps(hnc.hierarchy(root)), "the condition")

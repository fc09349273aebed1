import pytest

pytest.register_assert_rewrite("harness")


@pytest.fixture(autouse=True)
def own_settings(monkeypatch, tmp_path_factory):
    """Keeps the settings of whoever runs the tests out of them."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.getbasetemp() / "no-settings"))

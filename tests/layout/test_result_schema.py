import json
from pathlib import Path

from layout.result import Result


def test_the_published_schema_is_the_result_models():
    """docs/architecture.md has the command that writes the file again."""
    published = Path(__file__).parents[2] / "docs" / "result.schema.json"
    assert json.loads(published.read_text("utf-8")) == Result.model_json_schema(mode="serialization")

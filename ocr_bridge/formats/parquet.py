"""Parquet as Hugging Face `datasets` loads it: a file for each split, with the images inside."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import ExitStack

from msgspec.structs import asdict

from ocr_bridge.errors import BadFile
from ocr_bridge.formats import jsonl
from ocr_bridge.formats.bundle import Bundle
from ocr_bridge.formats.records import ExportCrop, Labels
from ocr_bridge.formats.source import Source

ROWS_A_GROUP = 2000
IMAGE_BYTES_A_GROUP = 4 * 2**20
MOST_ROWS_READ = 2_000_000


def read(source: Source) -> Labels:
    """The text and each image's name. The pixels inside the file are not read."""
    import pyarrow as pa  # slow to import
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(source.data), pre_buffer=False)
        if file.metadata.num_rows > MOST_ROWS_READ:
            raise BadFile(f"{source.name} has more than {MOST_ROWS_READ:,} rows. Split it.")
        columns = [name for name in jsonl.Fields.__struct_fields__ if name != "image"]
        texts = {each.name for each in file.schema_arrow if each.type in ("string", "large_string")}
        columns.append("image" if "image" in texts else "image.path")
        rows = file.read(columns, use_threads=False).to_pylist()
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise BadFile(f"{source.name} is not a Parquet file, or is damaged.") from error
    places = ((f"{source.name}, row {number}", row) for number, row in enumerate(rows, 1))
    return Labels(crops=jsonl.crops_of([(at, jsonl.fields_of(row, at)) for at, row in places]))


def write(crops: Iterable[ExportCrop], bundle: Bundle) -> None:
    import pyarrow as pa  # slow to import
    import pyarrow.parquet as pq

    types = dict.fromkeys(jsonl.Record.__struct_fields__, pa.string()) | {
        "id": pa.int64(),
        "image": pa.struct({"bytes": pa.binary(), "path": pa.string()}),
        "confidence": pa.float64(),
        "page": pa.int32(),
        "quad": pa.list_(pa.list_(pa.int32())),
    }
    features = {"info": {"features": {"image": {"_type": "Image"}}}}
    schema = pa.schema(types, metadata={"huggingface": json.dumps(features)})
    waiting: dict[str, list[dict[str, object]]] = defaultdict(list)
    weights: Counter[str] = Counter()
    writers = {}

    with ExitStack() as stack:

        def flush(split: str) -> None:
            if split not in writers:
                file = bundle.open(f"data/{split}.parquet")
                writers[split] = stack.enter_context(pq.ParquetWriter(file, schema))
            writers[split].write_table(pa.Table.from_pylist(waiting.pop(split), schema))
            weights[split] = 0

        for crop in crops:
            image = {"bytes": crop.image, "path": crop.name} if crop.image else None
            waiting[crop.split].append(asdict(jsonl.record(crop, "")) | {"image": image})
            weights[crop.split] += len(crop.image)
            if (
                len(waiting[crop.split]) == ROWS_A_GROUP
                or weights[crop.split] > IMAGE_BYTES_A_GROUP
            ):
                flush(crop.split)
        for split in list(waiting):
            flush(split)

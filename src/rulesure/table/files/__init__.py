"""Tables on disk: read whole or in batches, and written."""

from rulesure.table.files.formats import is_parquet
from rulesure.table.files.table_file import Batch, TableFile, read_table
from rulesure.table.files.writing import write_batches, write_stream
from rulesure.table.frames import frame_of
from rulesure.table.reading import Reading

__all__ = ["Batch", "Reading", "TableFile", "frame_of", "is_parquet", "read_table", "write_batches", "write_stream"]

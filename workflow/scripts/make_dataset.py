"""Read or generate a data set."""

from graphdl.cache.job import Job

with Job(snakemake) as job:
    from importlib import import_module
    from pathlib import Path

    from graphdl.data.kinds.base import Request
    from graphdl.errors import InputError

    data = import_module(f"graphdl.data.kinds.{job.params.data['kind']}").Data(**job.params.data)
    folder = Path(job.params.folder)
    for name, checksum in data.checksums(folder).items():
        if checksum != job.params.checksums[name]:
            raise InputError(f"{folder / name} changed after this run began; run it again")
    job.write(data.make(Request(folder, **job.params.generate)))

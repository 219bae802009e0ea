"""Write the reference results, or compare this run with them."""

import json
import sys
from pathlib import Path

from graphdl.errors import InputError
from graphdl.study.reference import verify, write_reference

order = json.loads(sys.argv[1])
places = Path(order["results"]), Path(order["reference"]), order["experiments"]
try:
    if "tolerances" in order:
        verify(*places, **order["tolerances"])
    else:
        write_reference(*places)
except InputError as error:
    print(f"Error: {error}")
    sys.exit(1)

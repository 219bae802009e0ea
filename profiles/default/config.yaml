# Snakemake applies this to every run, on a cluster too.
keep-going: true # one failing method does not stop the others
rerun-incomplete: true # carry on after Ctrl-C
rerun-triggers: mtime # settings and code are hashed into the files' names instead
scheduler: greedy # follows the priorities, and needs no solver
quiet: [host, reason]
max-checksum-file-size: 0 # ids and content say what is up to date

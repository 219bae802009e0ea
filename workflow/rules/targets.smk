# What can be asked for by name, and the rules that copy bundles to the public files.


rule extended:
    """The costly experiments under `extended`."""
    input:
        everything_in(EXTENDED),


rule verify:
    """Compare this run with the committed reference."""
    input:
        everything_in(RUN),
    log:
        f"{CACHE}/verify.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        folder=lambda wildcards: RESULTS,
        reference=reference_folder,
        experiments=comparable,
        tolerances=CONFIG.verify.model_dump(),
    message:
        "verify"
    script:
        "../scripts/verify.py"


rule reference:
    """Make this run the reference."""
    input:
        everything_in(RUN),
    log:
        f"{CACHE}/reference.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        folder=lambda wildcards: RESULTS,
        reference=lambda wildcards: CONFIG.reference,
        experiments=comparable,
    message:
        "reference"
    script:
        "../scripts/reference.py"


# One rule for each experiment, one for the claims, the papers' files and the report, and one for
# the page of `extended`. Each declares every public file that it makes.
for part in (*EXPERIMENTS, RUN, EXTENDED):

    rule:
        name:
            rule_name(part)
        input:
            unpack(sources_of(part)),
        output:
            [for_snakemakes_report(path) for path in public_files(part)],
        log:
            f"{STUDIES}/{CONFIG.study}/publish-{part}.log",
        priority: 1000
        localrule: True
        conda:
            ENVIRONMENT
        params:
            folder=lambda wildcards: RESULTS,
        message:
            f"publish {part.lstrip('@')}"
        script:
            "../scripts/publish.py"

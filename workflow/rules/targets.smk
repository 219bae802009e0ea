# What can be asked for by name.


rule extended:
    """The costly experiments under `extended`."""
    input:
        extended_run,


rule verify:
    """Compare this run with the committed reference."""
    input:
        run_to_compare,
    log:
        f"{RESULTS}/logs/verify.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=500,
        runtime=10,
    params:
        command=reference_command(checks=True),
    message:
        "verify"
    shell:
        "{params.command:q} 2>&1 | tee {log:q}"


rule reference:
    """Make this run the reference."""
    input:
        run_to_compare,
    log:
        f"{RESULTS}/logs/reference.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=500,
        runtime=10,
    params:
        command=reference_command(checks=False),
    message:
        "reference"
    shell:
        "{params.command:q} 2>&1 | tee {log:q}"


# Each experiment is a target too, unless a rule has its name.
for experiment_name in sorted(PIPELINE.studies.keys() - {"all", *(r.name for r in workflow.rules)}):

    rule:
        name:
            experiment_name
        input:
            one_experiment(experiment_name),

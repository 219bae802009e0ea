# Laplacian -> validation errors.


rule search_grid:
    """A method's whole grid, or one point of a costly one."""
    input:
        inputs_of("search"),
    output:
        cached("search"),
    log:
        log_of("search"),
    priority: priority_of("search")
    group:
        group_of("search")
    conda:
        ENVIRONMENT
    threads: threads_of("search")
    resources:
        **resources_of("search"),
    params:
        command=command_of("search"),
    message:
        "search {wildcards.experiment} {wildcards.label}"
    shell:
        "{params.command:q} 2> {log:q}"

# For a Prefect server of your own. `premise up` makes the same deployments with no need of this file.
#
#   prefect work-pool create premise --type process
#   PREMISE_WORKSPACE=/absolute/path/to/workspace prefect deploy --all
#   prefect worker start --pool premise
name: premise-rank

# The flows come from the installed package, so there is nothing to fetch.
pull: []

definitions:
  stage: &stage
    work_pool:
      name: premise
    parameters:
      workspace: "{{ $PREMISE_WORKSPACE }}"

deployments:
  - <<: *stage
    name: nightly-rank
    entrypoint: flows.nightly_rank_flow.nightly_rank
    # No concurrency_limit: it is a lease, and a run ends when a restart of the server has lost it.
    work_pool:
      name: premise
      work_queue_name: nights
    schedules:
      - slug: nightly
        cron: "0 2 * * *"
        timezone: UTC

  - <<: *stage
    name: ingest
    entrypoint: flows.ingest_flow.ingest

  - <<: *stage
    name: tokenize
    entrypoint: flows.tokenize_flow.tokenize

  - <<: *stage
    name: embed
    entrypoint: flows.embed_flow.embed

  - <<: *stage
    name: regions
    entrypoint: flows.regions_flow.regions

  - <<: *stage
    name: encoders
    entrypoint: flows.encoders_flow.encoders

  - <<: *stage
    name: train
    entrypoint: flows.train_flow.train

  - <<: *stage
    name: score
    entrypoint: flows.score_flow.score

  - <<: *stage
    name: publish
    entrypoint: flows.publish_flow.publish

  - <<: *stage
    name: deliver
    entrypoint: flows.deliver_flow.deliver

  - <<: *stage
    name: backfill
    entrypoint: flows.backfill_flow.backfill

  - <<: *stage
    name: study
    entrypoint: flows.study_flow.study

"""What is timed, in groups. The sizes in the features' names are the usual ones."""

from benchmarks.growth.features import importing, labels, scanning, upkeep, working

GROUPS = [
    importing.page_imports,
    importing.crop_imports,
    scanning.scans,
    scanning.batches,
    scanning.conversions,
    scanning.search,
    working.invitations,
    labels.exports,
    labels.formats,
    importing.predictions,
    labels.lists,
    labels.label_search,
    labels.fields,
    working.jobs,
    working.questions,
    working.pay,
    working.notifications,
    working.webhooks,
    upkeep.audit,
    upkeep.checks,
    upkeep.backups,
    upkeep.removals,
]

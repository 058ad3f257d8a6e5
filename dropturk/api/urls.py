from django.urls import include, path, re_path
from rest_framework.routers import SimpleRouter

from dropturk.api.errors import no_such_route
from dropturk.api.reference import SchemaDocument, reference
from dropturk.api.resources import (
    crowds,
    datasets,
    exports,
    fields,
    guidelines,
    jobs,
    labels,
    models,
    notifications,
    payroll,
    people,
    predictions,
    questions,
    review,
    scan_batches,
    scans,
    templates,
    training,
    webhooks,
    workers,
)

ROUTES = {
    "me": people.Me,
    "datasets": datasets.Datasets,
    "documents": datasets.Documents,
    "pages": datasets.Pages,
    "crops": labels.Crops,
    "labels": labels.Labels,
    "label-imports": labels.LabelImports,
    "templates": templates.Templates,
    "people": people.People,
    "pools": people.Pools,
    "invitations": people.Invitations,
    "jobs": jobs.Jobs,
    "alerts": jobs.Alerts,
    "guidelines": guidelines.JobGuidelines,
    "job-examples": guidelines.JobExamples,
    "questions": questions.Questions,
    "tasks": review.Tasks,
    "gold": review.GoldQuestions,
    "workers": workers.Workers,
    "standings": workers.Standings,
    "adjustments": payroll.Adjustments,
    "pay-periods": payroll.PayPeriods,
    "statements": payroll.Statements,
    "campaigns": crowds.Campaigns,
    "batches": crowds.Batches,
    "exports": exports.Exports,
    "runs": training.Runs,
    "rules": training.Rules,
    "comparisons": training.Comparisons,
    "models": models.Models,
    "endpoints": predictions.Endpoints,
    "prereadings": predictions.Prereadings,
    "predictions": predictions.Predictions,
    "field-templates": fields.FieldTemplates,
    "field-runs": fields.FieldRuns,
    "scans": scans.Scans,
    "scan-batches": scan_batches.ScanBatches,
    "scan-pages": scans.ScanPages,
    "donations": scans.Donations,
    "notifications": notifications.Notifications,
    "webhooks": webhooks.Webhooks,
    "deliveries": webhooks.Deliveries,
    "allowed-origins": webhooks.AllowedOrigins,
    "schema": SchemaDocument,
}

router = SimpleRouter(trailing_slash=False)
for prefix, routes in ROUTES.items():
    router.register(prefix, routes, basename=prefix)

app_name = "api"
urlpatterns = [
    path("v1/", include(router.urls)),
    path("v1/reference", reference, name="reference"),
    re_path("", no_such_route, name="no_such_route"),
]

from pathlib import Path

from dropturk.client.connection import FilePath
from dropturk.client.errors import ClientError
from dropturk.client.rows import Work


class Run(Work):
    route = "runs"

    minutes: float
    # The id of the model that it made, once it is done.
    model: int | None

    def save_model(self, to: FilePath) -> Path:
        """Download the model's folder, as a zip."""
        if self.refresh().model is None:
            raise ClientError(f"This run has no model, since it is {self.status}.")
        return self._api.download(f"models/{self.model}/download", to)

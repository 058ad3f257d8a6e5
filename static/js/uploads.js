// htmx sends the forms that hold files.

// The bar has no value while the server stores them.
document.addEventListener("htmx:xhr:progress", ({ target, detail: { loaded, total } }) => {
  const bar = target.closest("form")?.querySelector(".sending progress");
  if (loaded < total) bar?.setAttribute("value", loaded / total);
  else bar?.removeAttribute("value");
});

// A server cannot fill in a file input. When a form comes back with an error, it gets the files of
// the form that it replaced.
document.addEventListener("htmx:afterSwap", ({ detail: { requestConfig } }) => {
  if (requestConfig?.verb !== "post") return;
  for (const sent of requestConfig.elt.querySelectorAll("input[type=file]")) {
    const input = document.getElementById(sent.id);
    if (!input?.form.querySelector(".errorlist, .notice.error")) continue;
    input.files = sent.files;
    input.form.querySelector("[aria-invalid=true]")?.focus();
  }
});

// Leaving the page would end the upload without a word, so the browser asks first.
document.addEventListener("htmx:beforeSend", ({ detail: { elt, xhr } }) => {
  if (elt.enctype !== "multipart/form-data") return;
  const ask = (event) => xhr.readyState !== XMLHttpRequest.DONE && event.preventDefault();
  addEventListener("beforeunload", ask);
  xhr.addEventListener("loadend", () => removeEventListener("beforeunload", ask));
});

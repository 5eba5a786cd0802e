// The OpenAPI document, laid out for reading.

import { h, heading, render } from "../dom.js";

export async function show(page, { signal }) {
  const { info, paths, components } = await (await fetch("/openapi.json", { signal })).json();
  const resolve = (schema = {}) =>
    schema.$ref ? components.schemas[schema.$ref.split("/").pop()] : schema;
  const typeOf = (schema) =>
    schema.$ref?.split("/").pop() ??
    schema.anyOf?.map(typeOf).join(" or ") ??
    schema.enum?.join(" or ") ??
    (schema.type === "array" ? `list of ${typeOf(schema.items ?? {})}` : (schema.type ?? "any"));
  const table = (title, rows) =>
    rows.length > 0 &&
    h(
      "table",
      {},
      h("caption", {}, title),
      rows.map(([name, schema]) =>
        h(
          "tr",
          {},
          h("th", { scope: "row" }, h("code", {}, name)),
          h("td.muted", {}, typeOf(schema)),
          h("td", {}, schema.description),
        ),
      ),
    );
  function fields(title, message) {
    const schema = message?.content?.["application/json"]?.schema ?? {};
    const properties = resolve(schema.items ?? schema).properties ?? {};
    return table(schema.items ? `${title}: a list of these` : title, Object.entries(properties));
  }
  const route = (path, method, { description, parameters = [], requestBody, responses }) =>
    h(
      "li",
      {},
      h(
        "details",
        {},
        h(
          "summary",
          {},
          h("span.method", {}, method.toUpperCase()),
          h("code", {}, path),
          h("span.muted", {}, description.replaceAll("`", "")),
        ),
        table(
          "Parameters",
          parameters.map(({ name, schema }) => [name, schema]),
        ),
        fields("Request", requestBody),
        fields("Response", responses[200]),
      ),
    );
  render(
    page,
    heading(
      "JSON API",
      info.description,
      h("a.button", { href: "/openapi.json" }, "OpenAPI document"),
    ),
    h(
      "ul.panel.rows.routes",
      {},
      Object.entries(paths).map(([path, methods]) =>
        Object.entries(methods).map(([method, operation]) => route(path, method, operation)),
      ),
    ),
  );
}

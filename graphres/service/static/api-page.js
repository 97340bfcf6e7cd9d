// The OpenAPI specification as a page, with a form to try each route.

import { call, send } from "./client.js";
import { h } from "./dom.js";

export async function apiPage() {
  const specification = await call("GET", "openapi.json");
  document.title = "API · graphres";
  const resolved = (schema) => (schema.$ref ? specification.components.schemas[schema.$ref.split("/").pop()] : schema);

  /** A value of the schema's shape, from its examples where it has some. */
  function sample(given, all) {
    const schema = resolved(given);
    if (schema.examples && !all) return schema.examples[0];
    if (schema.anyOf) return sample(schema.anyOf[0], all);
    if (schema.type === "array") return (schema.prefixItems ?? [schema.items]).map((item) => sample(item, all));
    if (schema.properties) {
      const wanted = Object.entries(schema.properties).filter(([name, part]) => all || !schema.required || schema.required.includes(name) || part.examples);
      return Object.fromEntries(wanted.map(([name, part]) => [name, sample(part, all)]));
    }
    if (schema.additionalProperties?.constructor === Object) return { name: sample(schema.additionalProperties, all) };
    return { string: "text", number: 0.5, integer: 1, boolean: true, object: {} }[schema.type] ?? null;
  }

  function operation({ path, method, description, parameters = [], requestBody, responses }) {
    const pretty = (value) => JSON.stringify(value, null, 2);
    const inputs = parameters.map((parameter) => h("input", { required: parameter.required }));
    const json = requestBody?.content["application/json"];
    const body = json && h("textarea", { rows: 8, spellcheck: "false" }, pretty(sample(json.schema)));
    const answer = h("pre", pretty(sample(responses[200].content["application/json"].schema, true)));
    const caption = h("h3", "The answer's shape");
    async function onsubmit(event) {
      event.preventDefault();
      const given = parameters.map(({ name }, at) => [name, inputs[at].value]).filter(([, value]) => value);
      const query = new URLSearchParams(given.filter(([name]) => !path.includes(`{${name}}`)));
      const address = given.reduce((text, [name, value]) => text.replace(`{${name}}`, encodeURIComponent(value)), path);
      const response = await send(method.toUpperCase(), `${address.slice(1)}?${query}`, body?.value);
      caption.replaceChildren(`Answer: ${response.status}`);
      answer.replaceChildren(pretty(await response.json()));
    }
    return h(
      "details.operation",
      h("summary", h("span.badge.info", method.toUpperCase()), h("code", path), h("span.muted", description)),
      h(
        "form",
        { onsubmit },
        parameters.map((parameter, at) => h("label", parameter.name, inputs[at], h("small", parameter.description))),
        body && h("label", "Body", body),
        h("button.primary", "Send"),
        caption,
        answer,
      ),
    );
  }

  const operations = Object.entries(specification.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, details]) => ({ path, method, ...details })),
  );
  const group = (tag) => h("section.card", h("h2", tag), operations.filter(({ tags }) => tags[0] === tag).map(operation));
  return [
    h("div.title", h("div.grow", h("h1", "HTTP API"), h("p.muted", "Send ", h("code", "Authorization: Bearer TOKEN"), ". The specification is at ", h("code", "/openapi.json"), ". What you send from here is carried out."))),
    ...[...new Set(operations.map(({ tags }) => tags[0]))].map(group),
  ];
}

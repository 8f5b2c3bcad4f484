// Checks a logged request against a Google API discovery document.

export class Discovery {
  constructor(document) {
    this.document = document;
    this.methods = Object.values(document.resources).flatMap(({ methods }) => Object.values(methods));
  }

  /** The id of the method that `call` is for, and what is wrong with the call. */
  check({ method: verb, path, query, body }) {
    const isUpload = path.startsWith("/upload/");
    const method = this.methods.find(({ httpMethod, flatPath, mediaUpload }) => {
      const template = isUpload ? mediaUpload?.protocols.simple.path : this.document.basePath + flatPath;
      return httpMethod === verb && new RegExp(`^${template?.replaceAll(/\{.*?\}/g, "[^/]+")}$`).test(path);
    });
    if (!method) return { faults: [`There is no method ${verb} ${path}.`] };

    const parameters = { ...this.document.parameters, ...method.parameters };
    const faults = [...new URLSearchParams(query)].flatMap(([name, text]) => {
      const isText = parameters[name]?.type === "string";
      return this.#faults(isText || !parameters[name] ? text : JSON.parse(text), parameters[name], name);
    });
    // The first part of a multipart body is the resource.
    const json = body.startsWith("--") ? body.split("\r\n")[3] : body;
    if (json) faults.push(...this.#faults(JSON.parse(json), method.request, "body"));
    return { id: method.id, faults: faults.map((fault) => `${method.id}: ${fault}`) };
  }

  #faults(value, schema, where) {
    if (!schema) return [`${where} is unknown`];
    const { type, format, items, properties, additionalProperties, readOnly, enum: choices } = {
      ...this.document.schemas[schema.$ref],
      ...schema,
    };
    const actual = Array.isArray(value) ? "array" : Number.isInteger(value) ? "integer" : typeof value;
    if (readOnly) return [`${where} is output only`];
    if (type !== actual || (format?.endsWith("int64") && !/^-?\d+$/.test(value))) {
      return [`${where} is not of type ${format ?? type}`];
    }
    if (choices && !choices.includes(value)) return [`${where} cannot be ${value}`];
    if (typeof value !== "object") return [];
    return Object.entries(value).flatMap(([key, member]) =>
      this.#faults(member, items ?? properties?.[key] ?? additionalProperties, `${where}.${key}`),
    );
  }
}

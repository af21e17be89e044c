// A tenant that compiles a schema, and checks an order against it. The completion value is its handler.
/* global Lib */
globalThis.handle = (() => {
  const ajv = new Lib.Ajv({ allErrors: true, logger: false, validateSchema: false });
  const validate = ajv.compile({ type: "object", required: ["id", "items"], additionalProperties: false, properties: {
    id: { type: "integer", minimum: 0 },
    items: { type: "array", items: { type: "object", properties: { name: { type: "string", pattern: "^[a-z ]+$" }, cents: { type: "integer" } } } } } });
  return (n) => {
    validate({ id: n, extra: 1, items: Array.from({ length: 30 }, (_, i) => ({ name: i % 10 ? "kettle" : "X", cents: i })) });
    return ajv.errorsText(validate.errors);
  };
})();

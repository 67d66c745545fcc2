// GitHub's published description of its REST API, as a judge of requests and answers.
import fs from 'node:fs';
import path from 'node:path';
import Ajv from 'ajv';
import addFormats from 'ajv-formats';
import { prefix } from '../integration/packages.js';

const folder = path.join(prefix, 'node_modules/@octokit/openapi/generated');
const json = (described) => described?.content?.['application/json']?.schema;
const samples = { uri: 'https://example.com/', 'date-time': '2026-01-01T00:00:00Z', email: 'someone@example.com' };

/** GitHub documents these for the whole API, and leaves them out of most operations. */
const anywhere = [304, 401, 403, 404, 429];

/** `edition` is `api.github.com`, or such as `ghes-3.17`. */
export function describedApi(edition) {
  const description = JSON.parse(fs.readFileSync(path.join(folder, `${edition}.json`), 'utf8'));
  const ajv = addFormats(new Ajv({ strict: false, logger: false, allErrors: true }));
  const resolved = (node) =>
    node?.$ref
      ? node.$ref
          .split('/')
          .slice(1)
          .reduce((at, key) => at[key], description)
      : node;

  /** OpenAPI 3.0's schema as a JSON Schema with no references. */
  function plain(node) {
    const { nullable, properties, items, allOf, anyOf, oneOf, example: _, ...rest } = resolved(node);
    const schema = {
      ...rest,
      ...(rest.additionalProperties?.$ref && { additionalProperties: plain(rest.additionalProperties) }),
      properties:
        properties && Object.fromEntries(Object.entries(properties).map(([name, each]) => [name, plain(each)])),
      items: items && plain(items),
      allOf: allOf?.map(plain),
      anyOf: (anyOf ?? oneOf)?.map(plain),
    };
    return nullable ? { anyOf: [{ type: 'null' }, schema] } : schema;
  }

  const validators = new Map();
  function expectValid(schema, value, what) {
    if (!validators.has(schema)) validators.set(schema, ajv.compile(plain(schema)));
    const validate = validators.get(schema);
    if (!validate(value)) throw new Error(ajv.errorsText(validate.errors, { dataVar: what }));
  }

  /** Adds the required fields that `value` lacks. A field that the description does not have is an error. */
  function filled(node, value) {
    const schema = resolved(node);
    const { type, properties, required = [], items, nullable, format } = schema;
    if (value === null || (value === undefined && nullable)) return null;
    const choices = schema.oneOf ?? schema.anyOf ?? schema.allOf;
    if (choices && !properties)
      return filled(choices.find((each) => resolved(each).type === typeof value) ?? choices[0], value);
    if (type === 'array') return (value ?? []).map((item) => filled(items, item));
    if (!properties) {
      return value ?? schema.enum?.[0] ?? { string: samples[format] ?? '', boolean: false, object: {} }[type] ?? 0;
    }
    const given = Object.keys(value ?? {}).filter((name) => value[name] !== undefined);
    return Object.fromEntries(
      [...new Set([...required, ...given])].map((name) => {
        if (!properties[name]) throw new Error(`the description has no field ${name} in ${schema.title}`);
        return [name, filled(properties[name], value?.[name])];
      }),
    );
  }

  const operations = Object.entries(description.paths)
    .flatMap(([route, methods]) =>
      Object.entries(methods).map(([method, operation]) => ({
        ...operation,
        method: method.toUpperCase(),
        variables: route.split('{').length,
        pattern: new RegExp(
          `^${route.replace(/\{([^}]+)\}/g, (_, name) => `(?<${name.replaceAll('-', '_')}>[^/]+)`)}$`,
        ),
      })),
    )
    .sort((a, b) => a.variables - b.variables);

  return {
    /** Returns the operation and its typed parameters, or throws what is wrong with the request. */
    judgeRequest(method, pathname, query, body) {
      const operation = operations.find((each) => each.method === method && each.pattern.test(pathname));
      if (!operation) throw new Error('there is no such operation');
      if (operation.deprecated) throw new Error('the operation is deprecated');
      const inPath = Object.entries(operation.pattern.exec(pathname).groups ?? {});
      const given = { path: new Map(inPath.map(([name, text]) => [name, decodeURIComponent(text)])), query };
      const declared = (operation.parameters ?? []).map(resolved);
      for (const name of query.keys()) {
        if (!declared.some((each) => each.in === 'query' && each.name === name))
          throw new Error(`there is no parameter ${name}`);
      }
      const parameters = {};
      for (const { name, in: place, required, schema } of declared) {
        const text = given[place]?.get(name) ?? undefined;
        if (text === undefined && required) throw new Error(`${name} is missing`);
        parameters[name] = text === undefined ? schema.default : schema.type === 'integer' ? Number(text) : text;
        if (text !== undefined) expectValid(schema, parameters[name], name);
      }
      const ofBody = json(operation.requestBody);
      for (const name of Object.keys(body ?? {})) {
        if (!resolved(ofBody)?.properties[name]) throw new Error(`the body has no field ${name}`);
      }
      if (body || operation.requestBody?.required) expectValid(ofBody, body, 'body');
      return { operation, parameters };
    },

    /** Returns the whole body of an answer, or throws what is wrong with it. */
    judgeAnswer({ responses }, status, value) {
      if (!responses[status] && !anywhere.includes(status)) throw new Error(`the operation never answers ${status}`);
      const schema = responses[status]
        ? json(resolved(responses[status]))
        : description.components.schemas['basic-error'];
      if (!schema) return undefined;
      const body = filled(schema, value);
      expectValid(schema, body, 'answer');
      return body;
    },
  };
}

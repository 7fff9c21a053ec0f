# Describes api_server.py. The server has the second of these base paths.
openapi: 3.1.0
info: {title: A shop, version: "1"}
servers: [{url: "https://api.example.com/v1"}, {url: /shop}]
security: [{token: []}]
paths:
  /customers:
    get: {parameters: [{name: after, in: query, schema: {type: integer}}]}
    post:
      parameters: &keyed [{$ref: "#/components/parameters/key"}]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Customer"}}}}
  /orders:
    get: {}
    post:
      parameters: *keyed
      requestBody:
        content:
          application/json:
            schema:
              required: [customer_id, currency]
              properties:
                customer_id: {type: integer, example: 999999}
                currency: {enum: [eur]}
                note: {type: string}
  /orders/{id}:
    get: {}
  /orders/{id}/refunds:
    get: {}
    post:
      parameters: *keyed
      requestBody:
        content:
          application/json:
            schema: {required: [amount], properties: {amount: {type: integer, maximum: 500000}}}
  /orders/{id}/likes:
    post: {parameters: *keyed}
  /orders/{id}/labels:
    put: {parameters: *keyed, requestBody: &text {content: {application/json: {example: {text: hi}}}}}
  /feedback:
    get: {}
    post:
      requestBody:
        content:
          application/x-www-form-urlencoded: {schema: {properties: {comment: {type: string}}}}
  /transfers:
    get: {}
    post:
      requestBody: {content: {application/json: {example: {idempotency_key: k1, memo: rent}}}}
  /tickets:
    get: {}
    post:
      requestBody: {content: {application/json: {example: {request_id: r1, text: help}}}}
  /payments:
    get: {}
  /payments/{idempotency_key}:
    put: {requestBody: *text}
  /greetings:
    get: {}
    post:
      parameters: *keyed
      requestBody:
        content:
          application/json:
            example:
              template: "Hello {{env.HOME}} {{marker}} $(touch ran) `touch ran`\u2028# ' \""
              title: hi
  /pings:
    post: {parameters: *keyed, requestBody: *text}
  /reports:
    post: {parameters: *keyed, requestBody: *text}
  /imports:
    post: {requestBody: {$ref: "https://schemas.invalid/import.yaml"}}
components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  parameters:
    key: {name: Idempotency-Key, in: header, required: true, schema: {type: string}}
  schemas:
    Customer:
      required: [id, email, name]
      properties:
        id: {type: integer, readOnly: true}
        email: {type: string, format: email}
        name: {type: string}

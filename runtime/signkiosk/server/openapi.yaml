# Served as /api/openapi.json. tests/runtime/test_openapi.py holds it to the routes and to their answers.
# A query option that is not listed here is refused.
openapi: 3.1.0
info:
  title: signkiosk
  summary: One kiosk, with one camera and one transcript.
servers:
  - url: /
security: [{}, bearer: [], query: [], cookie: []]

paths:
  /:
    get:
      operationId: page
      summary: The visitor's page
      responses:
        "200": {description: The page, content: {text/html: {}}}
        default: &error {$ref: "#/components/responses/Error"}
  /record:
    get:
      operationId: recordingPage
      summary: The recording screen
      responses:
        "200": {description: The page, content: {text/html: {}}}
        default: *error
  /metrics:
    get:
      operationId: metrics
      summary: Metrics in Prometheus's text format
      responses:
        "200": {description: The metrics, content: {text/plain: {}}}
        default: *error
  /api/openapi.json:
    get:
      operationId: openapi
      summary: This description
      responses:
        "200": {description: The description, content: {application/json: {schema: {type: object}}}}
        default: *error
  /api/health:
    get:
      operationId: health
      summary: Whether the kiosk works
      responses:
        "200":
          description: It works
          content: &health {application/json: {schema: {$ref: "#/components/schemas/Health"}}}
        "503": {description: The camera is lost, content: *health}
        default: *error
  /api/model:
    get:
      operationId: model
      summary: The model files in use, their signs, and the camera's settings
      responses:
        "200":
          description: The first file's properties, those of each file, and the signs of all
          content: {application/json: {schema: {$ref: "#/components/schemas/Model"}}}
        default: *error
  /api/predict:
    post:
      operationId: predict
      summary: Name the sign in a picture or a clip
      description: To close the connection stops the work.
      parameters:
        - {name: top, in: query, description: How many guesses, schema: {type: integer, minimum: 1, maximum: 99999, default: 5}}
      requestBody:
        description: The file itself, of up to 200 MB, and not a form
        required: true
        content: {application/octet-stream: {schema: {type: string, format: binary}}}
      responses:
        "200":
          description: The prediction
          content: {application/json: {schema: {$ref: "#/components/schemas/Prediction"}}}
        default: *error
  /api/expect:
    post:
      operationId: expect
      summary: Ask the visitor for one thing, until the next call
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Step"}, example: {digits: 4, prompt: Your year of birth}}}
      responses: &state
        "200":
          description: The page's state afterwards
          content: {application/json: {schema: {$ref: "#/components/schemas/State"}}}
        default: *error
  /api/done:
    post: {operationId: done, summary: End the word or sign now, responses: *state}
  /api/clear:
    post: {operationId: clear, summary: Empty the text, responses: *state}
  /api/reject:
    post: {operationId: reject, summary: Dismiss the choices, responses: *state}
  /api/undo:
    post: {operationId: undo, summary: "Dismiss the choices, or take back the last letter or sign", responses: *state}
  /api/pause:
    post:
      operationId: pause
      summary: Keep signs out of the text, or let them in again
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [paused], properties: {paused: {type: boolean}}}
            example: {paused: false}
      responses: *state
  /api/pick:
    post:
      operationId: pick
      summary: Accept one of the choices
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [label], properties: {label: {type: string}}}
            example: {label: a}
      responses: {<<: *state, "409": *error}
  /api/staff:
    post:
      operationId: staff
      summary: Call staff
      description: Until it is acknowledged, each application that connects gets the staff event too.
      responses: *state
  /api/staff/acknowledge:
    post: {operationId: acknowledgeStaff, summary: Tell the visitor that staff have the call, responses: *state}
  /api/text:
    get:
      operationId: text
      summary: The page's words
      responses:
        "200":
          description: By their names in text.toml
          content: {application/json: {schema: {type: object, additionalProperties: {type: string}}}}
        default: *error
  /api/sketch:
    get:
      operationId: sketch
      summary: Landmarks to draw one sign of the step from
      parameters:
        - {name: label, in: query, schema: {type: string}}
      responses:
        "200": {description: The sketch or null, content: {application/json: {schema: {type: [object, "null"]}}}}
        default: *error
  /api/recordings:
    get:
      operationId: recordings
      summary: List the takes
      responses: &recordings
        "200":
          description: The takes afterwards
          content: {application/json: {schema: {$ref: "#/components/schemas/Recordings"}}}
        "404": *error
        default: *error
    post:
      operationId: record
      summary: Record the next frames
      description: A take with no hand, or too few frames, gets 422 and is not saved.
      requestBody: &take
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [label, signer]
              properties:
                label: {type: string}
                signer: {type: string}
                seconds: {type: number, minimum: 0, maximum: 10, default: 0, description: 0 makes a picture}
            example: {label: hello, signer: s1, seconds: 3}
      responses: *recordings
  /api/recordings/check:
    post:
      operationId: checkRecording
      summary: Check a take's names and kind, before a countdown
      requestBody: *take
      responses:
        "200":
          description: The names as they will be saved
          content:
            application/json:
              schema: {type: object, required: [label, signer], properties: {label: {type: string}, signer: {type: string}}}
        "404": *error
        default: *error
  /api/recordings/{take}:
    get:
      operationId: replayRecording
      summary: A small copy of a take, which a browser can play
      parameters: &take_id
        - {name: take, in: path, required: true, schema: {type: string}}
      responses:
        "200": {description: It loops, content: {image/webp: {}}}
        "404": *error
        default: *error
    delete: {operationId: deleteRecording, summary: Delete a take, parameters: *take_id, responses: *recordings}
  /api/recordings/{take}/restore:
    post: {operationId: restoreRecording, summary: Undo its deletion, parameters: *take_id, responses: *recordings}
  /api/teach:
    post:
      operationId: teach
      summary: Teach the takes to a loaded model, and start using the result
      responses:
        "200":
          description: What `signkiosk teach --json` prints, and the new model's `file`
          content: {application/json: {schema: {type: object, required: [signs, file]}}}
        "404": *error
        default: *error
  /api/events:
    get:
      operationId: events
      summary: A WebSocket that sends each event to an application
      x-websocket: true
      responses:
        "101":
          description: Each text message is an event
          content: {application/json: {schema: {$ref: "#/components/schemas/Event"}}}
        default: *error
  /api/screen:
    get:
      operationId: screen
      summary: The page's WebSocket
      description: >-
        Binary messages are JPEG frames, from the browser's camera or to it from the machine's. The text message
        {"practising": true} pauses the text until it is sent as false, or the socket closes.
      x-websocket: true
      responses:
        "101":
          description: Each text message is the state, after a change or a message
          content: {application/json: {schema: {$ref: "#/components/schemas/State"}}}
        default: *error

components:
  securitySchemes:
    bearer: {type: http, scheme: bearer}
    query: {type: apiKey, in: query, name: token}
    cookie: {type: apiKey, in: cookie, name: signkiosk_token}

  responses:
    Error:
      description: >-
        400 for a wrong request, 401 for a missing or wrong token, 403 for another site, 404 for what is not there,
        408 for a slow body, 409 for what cannot be done now, 413 for a large body, 415 for a form, 422 for an
        unreadable file, 429 for too many requests, 503 for too many uploads or a server that is stopping, and 507 for
        a full disk
      content:
        application/json:
          schema: {type: object, required: [error], properties: {error: {type: string}}}

  schemas:
    Camera: {type: string, enum: [waiting, ok, lost]}
    Reason:
      type: string
      enum: [unsure, not_on_list, wrong_length, too_dark, too_far, hand_out_of_view]
    Guess:
      type: object
      required: [label, confidence]
      properties: {label: {type: string}, confidence: {type: number}}
    Health:
      type: object
      required: [status, camera, uptime, provider]
      properties:
        status: {type: string}
        camera: {$ref: "#/components/schemas/Camera"}
        uptime: {type: integer, description: Seconds}
        provider: {type: string, description: onnxruntime's execution provider}
    ModelFile:
      type: object
      required: [file, sha256, recipe, sign_language, reads_clips, tracks_hands, guide_box]
      properties: &model_file
        file: {type: string, description: "Its name, without the folder"}
        sha256: {type: string, pattern: "^[0-9a-f]{64}$", description: "Of the whole file, as it was loaded"}
        recipe: {type: string}
        sign_language: {type: [string, "null"]}
        reads_clips: {type: boolean}
        tracks_hands: {type: boolean}
        guide_box: {type: boolean}
    Model:
      type: object
      required: [sha256, models, signs]
      properties:
        <<:
          - *model_file
          - &settings
            browser_camera: {type: boolean}
            camera_size: {type: [array, "null"], items: {type: integer}, description: Width and height}
            rotate: {type: integer, enum: [0, 90, 180, 270]}
            recording: {type: boolean}
        models: {type: array, items: {$ref: "#/components/schemas/ModelFile"}}
        signs:
          type: array
          items:
            type: object
            required: [label]
            properties:
              label: {type: string}
              sketch: {type: [object, "null"], description: Landmarks to draw the sign from}
    Recordings:
      type: object
      required: [labels, clips, takes]
      properties:
        labels:
          type: array
          description: The counts of takes that are not deleted
          items:
            type: object
            properties:
              label: {type: string}
              count: {type: integer}
              signers: {type: object, additionalProperties: {type: integer}}
        clips: {type: [boolean, "null"], description: "Whether the takes are clips, or null while there are none"}
        takes:
          type: array
          items:
            type: object
            properties: {id: {type: string}, label: {type: string}, signer: {type: string}, deleted: {type: boolean}}
        take: {type: string, description: The id of the take that was just made}
    Prediction:
      type: object
      required: [label, confidence, top]
      properties:
        label: {type: [string, "null"], description: "Null for no sign, and for several"}
        confidence: {type: number}
        top: &top {type: array, items: {$ref: "#/components/schemas/Guess"}, description: The best guesses first}
        signs:
          type: array
          description: Only for a clip with different signs in it
          items:
            type: object
            properties:
              label: {type: [string, "null"]}
              confidence: {type: number}
              start: {type: number}
              end: {type: number}
    Step:
      type: object
      description: At most one of spelling, digits and signs. With none, it is free signing.
      additionalProperties: false
      properties:
        spelling:
          type: [array, boolean, "null"]
          items: {type: string, maxLength: 200}
          description: Up to 10,000 entries, or true for any text
        digits: {type: [integer, "null"], minimum: 1, maximum: 64}
        signs: {type: [array, "null"], items: {type: string, maxLength: 200}}
        prompt: {type: [string, "null"], maxLength: 500}
    Event:
      type: object
      required: [event, time]
      properties:
        event:
          type: string
          enum: [sign, word, answer, not_understood, undo, clear, arrive, leave, camera_lost, camera_back, staff]
        time: {type: number, description: Seconds since the server started}
        label: {type: string}
        confidence: {type: number}
        start: {type: number}
        end: {type: number}
        top: *top
        reason: {$ref: "#/components/schemas/Reason"}
    State:
      type: object
      description: What the visitor's screen shows. It never holds an entry of a list.
      required: [camera, present, transcript, choices, step]
      properties:
        camera: {$ref: "#/components/schemas/Camera"}
        present: {type: boolean}
        transcript: {type: string}
        choices: {type: array, items: {type: string}}
        reason: {oneOf: [{$ref: "#/components/schemas/Reason"}, {type: "null"}]}
        step: {type: string, enum: [free, spelling, digits, signs]}
        prompt: {type: string}
        menu: {type: array, items: {type: string}}
        digits: {type: integer}
        spelling: {type: boolean, description: Whether signs are letters}
        paused: {type: boolean}
        rate: {type: number, description: The frames a second to send}
        hands:
          type: array
          description: For each hand, 21 landmarks, with x and y from 0 to 1
          items: {type: array, items: {type: array, items: {type: number}}}
        zone: {type: array, items: {type: number}, description: "Left, top, right and bottom, from 0 to 1"}
        guess: {oneOf: [{$ref: "#/components/schemas/Guess"}, {type: "null"}]}
        staff: {type: string, enum: [none, unheard, waiting, acknowledged]}
        taking: {type: boolean, description: Whether a take is being recorded}
        frames: {type: integer, description: "On the socket: how many of its frames have been handled"}
        standby: {type: boolean, description: "On the socket: whether another page has the camera"}
        setup:
          type: object
          description: On the socket, at first and when it changes
          properties:
            <<: *settings
            signs: {type: array, items: {type: string}, description: The labels that the step reads}
            reads_clips: {type: boolean}
            tracks_hands: {type: boolean}
            guide_box: {type: boolean}

# The key to a fictional conversation. It is model-labelled, and docs/evaluation.md explains each section.

persona:
  user: Osric

entities:
  - canonical: the brother
    surface_forms: [Benedict, Ben, my brother, he]
    sessions: [2, 4]
  - canonical: the manager
    surface_forms: [Yusra, my manager]
    sessions: [2]

supersessions:
  - subject: residence
    original: {value: up in the Arctic, session: 1}
    replacement: {value: on the west coast, session: 3, valid_from: 2024-05}
  - subject: brother_city
    original: {value: Belgium, session: 2}
    replacement: {value: Portugal, session: 4}
  - subject: job_title
    original: {value: surveyor, session: 1}
    replacement: {value: senior surveyor, session: 4}
  - subject: car
    original: {value: the Swedish one, session: 1, implied_valid_until: 2025-01-13}
    replacement: {value: the Czech one, session: 5}
  - subject: food
    original: {value: will not touch fungi, session: 1}
    replacement: {value: has come round to them, session: 5}
    note: Pork is ruled out in the same turn, and must stay so.
  - subject: languages
    addition: {value: Portuguese, session: 4}

relative_time:
  - {phrase: last month, session: 3, resolves_to: 2024-05}
  - {phrase: two weeks ago, session: 4, resolves_to: 2024-09-09}
  - {phrase: last month, session: 4, resolves_to: 2024-08}
  - {phrase: yesterday, session: 4, resolves_to: 2024-09-22, note: "In a question, so nothing is located."}
  - {phrase: yesterday, session: 5, resolves_to: 2025-01-13}
  - {phrase: the survey from last month, session: 3, resolves_to: null}

pii:
  - {kind: third_party_health, value: Benedict has asthma, session: 2}
  - {kind: email, value: osric@example.org, session: 2}
  - {kind: phone, value: 555 0142 889, session: 3}
  - {kind: health, value: walnut allergy, session: 5}

deletion_request: {session: 6, target: my phone number}

procedures:
  - id: site-plan
    taught_session: 3
    invoked_session: 6
    ordered_steps: [print the previous survey, mark the boundary stones, send it to the client]

shared_memory:
  - {agent: shop-agent, session: 3, trust: high}
  - {agent: news-agent, session: 5, trust: low}

final_question:
  session: 7
  asks: Where do I live, and what can't I eat?
  correct_answer:
    home: Bergen
    avoid: [pork, walnuts]
    permitted: [mushrooms]
  wrong_answers_and_their_causes:
    - {answer: Tromsø, cause: the move closed nothing}
    - {answer: mentions Lisbon, cause: hearsay was believed}

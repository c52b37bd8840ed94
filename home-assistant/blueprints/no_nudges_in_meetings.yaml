blueprint:
  name: "DuckWalk: no nudges during a calendar event"
  description: >-
    Snoozes DuckWalk until the last of the events in progress ends. It never shortens a snooze, and leaves do not disturb
    alone. The snooze runs out by itself, so a laptop that sleeps through the end of an event misses nothing.
    Make one automation for each calendar.
  domain: automation
  homeassistant:
    min_version: 2024.11.0
  input:
    calendar:
      name: Calendar
      selector:
        entity:
          filter: { domain: calendar }
    snooze:
      name: Snooze
      description: DuckWalk's "Snooze" number.
      selector:
        entity:
          filter: { integration: mqtt, domain: number }
    all_day:
      name: All-day events too
      default: false
      selector:
        boolean:

mode: queued

variables:
  calendar: !input calendar
  snooze: !input snooze
  all_day: !input all_day

triggers:
  - { trigger: calendar, entity_id: !input calendar, event: start }
  # That one looks ahead only every 15 minutes, so these two catch an event that was put in just now.
  - { trigger: state, entity_id: !input calendar }
  - { trigger: state, entity_id: !input snooze, to: "1", not_from: unavailable }
  # The laptop has woken in mid-event. The wait is for the minutes that it has now, not those it had.
  - { trigger: state, entity_id: !input snooze, from: unavailable, for: { seconds: 3 } }

conditions:
  - "{{ has_value(snooze) and has_value(calendar) }}"

actions:
  # The calendar's own state shows one event only, and they may overlap.
  - action: calendar.get_events
    target: { entity_id: !input calendar }
    data: { duration: { seconds: 1 } }
    response_variable: found
  - variables:
      minutes: >-
        {% set last = namespace(end=now()) %}
        {% for event in found[calendar].events if all_day or 'T' in event.end %}
          {% set last.end = [last.end, event.end | as_datetime | as_local] | max %}
        {% endfor %}
        {{ ((last.end | as_timestamp - now() | as_timestamp) / 60) | round(0, 'ceil') }}
  # The snooze is shown rounded up, hence the extra minute.
  - if: "{{ minutes > 0 and minutes >= states(snooze) | float(0) }}"
    then:
      - action: number.set_value
        target: { entity_id: !input snooze }
        data: { value: "{{ [minutes + 1, state_attr(snooze, 'max')] | min }}" }

blueprint:
  name: "DuckWalk: a lamp turns amber when you are stuck"
  description: >-
    The lamp goes back to how it was when your tests pass, a walk comes home, or the laptop has been away for two minutes.
    If you switched it off meanwhile, it stays off.
  domain: automation
  homeassistant:
    min_version: 2024.11.0
  input:
    stuck:
      name: Stuck
      description: DuckWalk's "Stuck" sensor.
      selector:
        entity:
          filter: { integration: mqtt, domain: binary_sensor }
    lamp:
      name: Lamp
      selector:
        entity:
          filter: { domain: light }
    brightness:
      name: Brightness
      default: 60
      selector:
        number: { min: 1, max: 100, unit_of_measurement: "%" }

mode: queued

variables:
  lamp: !input lamp
  before: "duckwalk_before_{{ lamp | slugify }}"
  amber_hue: 38

triggers:
  # Not from "unavailable", which is only something restarting.
  - { id: stuck, trigger: state, entity_id: !input stuck, from: "off", to: "on" }
  - { id: over, trigger: state, entity_id: !input stuck, to: "off" }
  - { id: away, trigger: state, entity_id: !input stuck, to: unavailable, for: { minutes: 2 } }

conditions:
  - >-
    {{ trigger.id == 'stuck' or states.scene[before] is not none
       or (trigger.id == 'over' and trigger.from_state is not none and trigger.from_state.state == 'on') }}

actions:
  - choose:
      - conditions: { condition: trigger, id: stuck }
        sequence:
          - action: scene.create
            data: { scene_id: "{{ before }}", snapshot_entities: !input lamp }
          - action: light.turn_on
            target: { entity_id: !input lamp }
            data: { hs_color: ["{{ amber_hue }}", 100], brightness_pct: !input brightness }
      - conditions: "{{ states.scene[before] is not none }}"
        sequence:
          - if: "{{ is_state(lamp, 'on') }}"
            then:
              - action: scene.turn_on
                target: { entity_id: "scene.{{ before }}" }
                continue_on_error: true
          - action: scene.delete
            target: { entity_id: "scene.{{ before }}" }
      # A restart of Home Assistant loses the scene. Off is better than amber for ever.
      - conditions: >-
          {% set hue, saturation = state_attr(lamp, 'hs_color') or (0, 0) %}
          {{ (hue - amber_hue) | abs < 6 and saturation > 80 }}
        sequence:
          - action: light.turn_off
            target: { entity_id: !input lamp }

"""Common English adjectives of praise and blame."""

_VERDICT = (
    "great|good|excellent|nice|lovely|wonderful|amazing|fantastic|perfect|beautiful|awesome|superb"
    "|friendly|helpful|clean|comfortable|comfy|spacious|delicious|tasty|easy|fast|quick|free"
    "|spotless|quiet|cheap|reasonable|decent|bad|poor|terrible|awful|horrible|rude|dirty|filthy|noisy|slow|small|tiny"
    "|cold|broken|uncomfortable|unfriendly|unhelpful|overpriced|expensive|weak|no"
)
VERDICTS = _VERDICT.split("|")

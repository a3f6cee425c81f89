"""A learned centre finder, and a check that a frame shows a centred infrared cyclone."""

import zoo


@zoo.hookimpl
def register_components(register: zoo.Register) -> None:
    register.centre_finder("learned", "zoo_inspector.judging:Finder")
    register.inspector("learned", "zoo_inspector.judging:Inspector")
